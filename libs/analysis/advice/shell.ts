/** For a POSIX shell. An option stays readable, and only its value is quoted. */
export function shellCommand(words: string[]): string {
  const quote = (word: string): string =>
    /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  return words
    .map((word) =>
      word.replace(
        /^(--[a-z-]+=)?([^]*)$/,
        (_, option: string | undefined, value: string) => (option ?? '') + quote(value),
      ),
    )
    .join(' ');
}
