/** Makes the commands that a host's message suggests right for the person's own terminal. */
export function adviceVia(host: string, message: string): string {
  // Text of several lines is someone else's, such as a script that is shown for trust.
  return message.includes("\n") ? message : message.replace(/: wt (?=[a-z])/g, `: wt -H ${host} `);
}
