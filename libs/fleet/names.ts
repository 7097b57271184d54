import picomatch from 'picomatch';

/** Tests a workspace's name against names or globs. An empty list takes every workspace. */
export function nameMatcher(patterns: string[]): (name: string) => boolean {
  if (patterns.length === 0) return () => true;
  const names = new Set(patterns);
  const globs = patterns.filter((pattern) => picomatch.scan(pattern).isGlob);
  const matchesGlob = picomatch(globs, { dot: true });
  return (name) => names.has(name) || matchesGlob(name);
}

/** `aws` for `registry.terraform.io/hashicorp/aws`. */
export function providerLabel(source: string): string {
  return source.slice(source.lastIndexOf('/') + 1);
}
