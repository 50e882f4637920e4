import type { VNode } from "preact";
import type { MessageView, TaskKey } from "../../protocol.ts";
import { useCall } from "../data/use-call.ts";
import { Ago } from "../parts/ago.tsx";
import { Empty, Loaded } from "../parts/notices.tsx";

export function Mail({ target }: { target: TaskKey }): VNode {
  return (
    <Loaded answer={useCall("mail", target)}>
      {(messages) =>
        messages.length > 0 ? (
          messages.map((message) => <Message key={`${message.to} ${message.id}`} {...message} />)
        ) : (
          <Empty title="No open mail">
            <p>Messages to and from a team member show here until they are marked done.</p>
          </Empty>
        )
      }
    </Loaded>
  );
}

function Message({ topic, from, to, date, read, body }: MessageView): VNode {
  return (
    <article class="card message">
      <h3>
        {topic} {!read && <span class="pill busy">unread</span>}
      </h3>
      <small>
        {from} → {to} · <Ago time={date} />
      </small>
      <p class="prose">{body}</p>
    </article>
  );
}
