// A bundle of its own, which the page loads when a terminal is first opened.
export { Terminal } from "@xterm/xterm";
