import { render } from "preact";
import { App } from "./app.tsx";
import { restoreView } from "./data/route.ts";

restoreView();
render(<App />, document.body);
