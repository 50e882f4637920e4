// The page's files. Its policy lets it load these and nothing else, so markup that slipped through could not run.
import type { Refusal } from "./admission.ts";
import { PAGE_SCRIPT, PAGE_STYLES, TERMINAL_SCRIPT } from "./bundle.baked.ts";

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  // xterm.js writes style elements.
  "style-src 'self' 'unsafe-inline'",
  "connect-src 'self'",
  "img-src data:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
];

export const HEADERS = {
  "content-security-policy": POLICY.join("; "),
  "cache-control": "no-store",
  // The address holds the token.
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
};

export function assetAt(path: string, token: string): Response | null {
  const send = (type: string, body: string): Response =>
    new Response(body, { headers: { ...HEADERS, "content-type": `${type}; charset=utf-8` } });
  if (path === "/") return send("text/html", documentFor(token));
  if (path === "/page.js") return send("text/javascript", PAGE_SCRIPT);
  if (path === "/terminal.js") return send("text/javascript", TERMINAL_SCRIPT);
  return path === "/page.css" ? send("text/css", PAGE_STYLES) : null;
}

/** The reason is one of the server's own sentences. */
export function refusalPage({ status, reason }: Refusal): Response {
  const page = `<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Coppice</title>
<body style="max-width: 32em; margin: 20vh auto; padding: 1em; font: 16px/1.5 system-ui">
<h1>Coppice</h1>
<p>${reason}</p>
</html>`;
  return new Response(page, { status, headers: { ...HEADERS, "content-type": "text/html; charset=utf-8" } });
}

function documentFor(token: string): string {
  return `<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Coppice</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="/page.css?token=${token}">
<script type="module" src="/page.js?token=${token}"></script>
<body></body>
</html>`;
}
