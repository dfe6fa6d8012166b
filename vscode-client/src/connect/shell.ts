/** Writes a command as the given shell reads it. */
export function shellLine(shell: string, words: string[]): string {
  const name = shell.split(/[\\/]/).at(-1)?.toLowerCase().replace(/\.exe$/, "") ?? "";
  const line = (quote: (word: string) => string) => words.map((word) => (/^[\w./:=-]+$/.test(word) ? word : quote(word))).join(" ");
  if (name === "cmd") return line((word) => `"${word}"`);
  if (name === "pwsh" || name === "powershell") {
    // PowerShell keeps a bare -- for itself.
    return `& ${words.map((word) => `'${word.replace(/['‘’]/g, "$&$&")}'`).join(" ")}`;
  }
  return line((word) => `'${word.replaceAll("'", `'"'"'`)}'`);
}
