// The scripted model: Anthropic Messages, OpenAI Responses, Chat Completions and Gemini, streamed.
// The newest "PLAY:<name>" in a user message picks a play; the number of replies since then picks its step.
export type Step = {
  text?: string;
  tool?: string;
  /** Responses only: the tool's namespace, such as "mcp__wt". */
  namespace?: string;
  /** An object is a function call; a string is a freeform call (apply_patch, or code mode's exec). */
  input?: unknown;
  /** Fail with this HTTP status. */
  status?: number;
  error?: object;
  headers?: Record<string, string>;
};
/** A function gets the request's body, and may hold the turn open by waiting. */
export type Play = (Step | ((body: any) => Step | Promise<Step>))[];
type Event = { type?: string; [key: string]: unknown };

const uid = (prefix: string) => prefix + crypto.randomUUID().replaceAll("-", "").slice(0, 20);

export class Model {
  readonly plays: Record<string, Play> = {};
  /** Every request of a conversation, oldest first. */
  readonly requests: { path: string; play?: string; index: number; body: any }[] = [];
  readonly #server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    fetch: (request) => this.#reply(request),
  });
  readonly url = `http://127.0.0.1:${this.#server.port}`;

  /** Registers a play and returns the words that start it, to put in a prompt. */
  play(name: string, steps: Play) {
    this.plays[name] = steps;
    return `PLAY:${name}`;
  }

  /** The newest conversation, of one play or of any, as the model saw it: JSON text. */
  saw(play?: string) {
    const body = this.requests.findLast((request) => !play || request.play === play)?.body;
    return JSON.stringify(body?.messages ?? body?.input ?? body?.contents ?? []);
  }

  stop() {
    this.#server.stop(true);
  }

  async #reply(request: Request) {
    const path = new URL(request.url).pathname;
    if (
      request.method !== "POST" ||
      !/\/(messages|responses|chat\/completions|models\/[^/]+:streamGenerateContent)$/.test(path)
    )
      return new Response(null, { status: 404 });
    if (
      !["x-api-key", "x-goog-api-key", "authorization"].some((name) => request.headers.get(name)?.endsWith("dummy"))
    ) {
      return Response.json(
        { type: "error", error: { type: "authentication_error", message: "invalid key" } },
        { status: 401 },
      );
    }
    const body: any = await request.json();
    // Side requests, such as session titles, must not run the play.
    const side = body.input ? body.text?.format?.schema?.required?.join() === "title" : !body.tools?.length;
    const step = side ? { text: "ok" } : await this.#next(path, body);
    if (step.status)
      return Response.json({ type: "error", error: step.error }, { status: step.status, headers: step.headers });
    if (path.endsWith("/messages")) return sse(messages(step, body.model));
    if (path.endsWith("/responses")) return sse(responses(step));
    if (body.contents) return sse(generated(step));
    return sse(chat(step, body.model, body.stream_options?.include_usage), "data: [DONE]\n\n");
  }

  async #next(path: string, body: any): Promise<Step> {
    let play: string | undefined;
    let index = 0;
    for (const item of body.messages ?? body.input ?? body.contents) {
      if (item.role === "assistant" || item.role === "model" || /^(function|custom_tool)_call$/.test(item.type))
        index++;
      else if (item.role === "user" || item.type === "agent_message") {
        const parts = typeof item.content === "string" ? [{ text: item.content }] : (item.content ?? item.parts);
        const text = parts.map((part: any) => part.text ?? part.encrypted_content ?? "").join("\n");
        const marker = [...text.matchAll(/PLAY:([\w-]+)/g)].at(-1);
        if (marker) [play, index] = [marker[1], 0];
      }
    }
    this.requests.push({ path, play, index, body });
    const step = this.plays[play ?? ""]?.[index] ?? { text: "done" };
    return typeof step === "function" ? step(body) : step;
  }
}

function messages({ text, tool, input }: Step, model: string): Event[] {
  const usage = { input_tokens: 10, output_tokens: 5 };
  const block = tool ? { type: "tool_use", id: uid("toolu_"), name: tool, input: {} } : { type: "text", text: "" };
  const delta = tool
    ? { type: "input_json_delta", partial_json: JSON.stringify(input ?? {}) }
    : { type: "text_delta", text };
  return [
    {
      type: "message_start",
      message: { id: uid("msg_"), type: "message", role: "assistant", model, content: [], usage },
    },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

function responses({ text, tool, namespace, input }: Step): Event[] {
  const id = uid("resp_");
  const call = { call_id: uid("call_"), name: tool, namespace };
  const item = !tool
    ? { type: "message", role: "assistant", id: uid("msg_"), content: [{ type: "output_text", text }] }
    : typeof input === "string"
      ? { type: "custom_tool_call", ...call, input }
      : { type: "function_call", ...call, arguments: JSON.stringify(input ?? {}) };
  return [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item },
    {
      type: "response.completed",
      response: {
        id,
        status: "completed",
        output: [item],
        usage: { input_tokens: 10, output_tokens: 5, total_tokens: 15 },
      },
    },
  ];
}

function chat({ text, tool, input }: Step, model: string, withUsage = false): Event[] {
  const base = { id: uid("chat_"), object: "chat.completion.chunk", model };
  const call = {
    index: 0,
    id: uid("call_"),
    type: "function",
    function: { name: tool, arguments: JSON.stringify(input ?? {}) },
  };
  return [
    {
      ...base,
      choices: [{ index: 0, delta: { role: "assistant", ...(tool ? { tool_calls: [call] } : { content: text }) } }],
    },
    { ...base, choices: [{ index: 0, delta: {}, finish_reason: tool ? "tool_calls" : "stop" }] },
    ...(withUsage
      ? [{ ...base, choices: [], usage: { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 } }]
      : []),
  ];
}

function generated({ text, tool, input }: Step): Event[] {
  const parts = [tool ? { functionCall: { name: tool, args: input ?? {} } } : { text }];
  return [
    {
      candidates: [{ index: 0, content: { role: "model", parts }, finishReason: "STOP" }],
      usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 5, totalTokenCount: 15 },
    },
  ];
}

const sse = (events: Event[], tail = "") =>
  new Response(
    events.map((e) => `${e.type ? `event: ${e.type}\n` : ""}data: ${JSON.stringify(e)}\n\n`).join("") + tail,
    {
      headers: { "content-type": "text/event-stream" },
    },
  );
