/** One word, safe in sh, bash, zsh and fish. Backslashes go outside the quotes, where fish reads them alike. */
export function shellQuote(word: string): string {
  if (/^[\w@+:,./-][\w@%+=:,./-]*$/.test(word) && !/^\w+\+?=/.test(word)) return word;
  return `'${word.replace(/['\\]/g, "'\\$&'")}'`;
}

export function shellLine(argv: string[]): string {
  return argv.map(shellQuote).join(" ");
}
