import picomatch from 'picomatch';

type Matcher = (name: string) => boolean;

const matchers = new Map<string, Matcher>();

/** Whether a folder or workspace name matches, however the glob spells its slashes. */
export function matchesGlobs(globs: string | readonly string[] | undefined, name: string): boolean {
  const list = [globs ?? []].flat();
  const refused = list.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  const wanted = list.filter((glob) => !glob.startsWith('!'));
  const matches = (glob: string): boolean => matcherOf(glob)(name);
  return (wanted.length > 0 ? wanted.some(matches) : refused.length > 0) && !refused.some(matches);
}

function matcherOf(typed: string): Matcher {
  let matcher = matchers.get(typed);
  if (!matcher) {
    const glob = typed.replaceAll('\\', '/').replace(/^\.\/|\/$/g, '') || '.';
    const isMatch = picomatch(glob, { dot: true });
    // No wildcard matches ".", the name of a root at the top of its source.
    matcher = (name) => isMatch(name) || (name === '.' && /^\*\*?$/.test(glob));
    matchers.set(typed, matcher);
  }
  return matcher;
}
