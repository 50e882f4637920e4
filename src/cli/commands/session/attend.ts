import { runCourier } from "../../../sessions/steering/courier.ts";
import { command } from "../../kit/command.ts";

export default command({
  description: "Deliver a task's messages and record its agent's turn, then leave",
  examples: ["wt session attend 3f9c2a7be01d4c55"],
  hidden: true,
  args: { id: { type: "positional", required: true, description: "The task's id" } },
  run: ({ id }) => runCourier(id),
});
