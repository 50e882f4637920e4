import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { MessageView, RepoKey } from "../../protocol.ts";
import { useCall, useLast } from "../data/use-call.ts";
import { Ago } from "../parts/ago.tsx";
import { More } from "../parts/capped.tsx";
import { Empty, Loaded } from "../parts/notices.tsx";

const PAGE = 100;

/** With no task it shows the coordinator's view: everyone's mail. */
export function Mail({ repo, id }: RepoKey & { id?: string }): VNode {
  const [most, setMost] = useState(PAGE);
  return (
    <Loaded answer={useLast(useCall("mail", { repo, id, most }))}>
      {({ messages, total }) => (
        <>
          {messages.map((message) => (
            <Message key={`${message.to} ${message.id}`} {...message} />
          ))}
          {total > most && <More count={Math.min(total - most, 4 * most)} show={() => setMost(5 * most)} />}
          {total === 0 && (
            <Empty title="No open mail">
              <p>A team's messages show here until they are marked done.</p>
            </Empty>
          )}
        </>
      )}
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
