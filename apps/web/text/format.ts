const UNITS = [
  { name: 'd', ms: 86_400_000 },
  { name: 'h', ms: 3_600_000 },
  { name: 'm', ms: 60_000 },
  { name: 's', ms: 1000 },
];

const NUMBER = new Intl.NumberFormat('en');

export function number(value: number): string {
  return NUMBER.format(value);
}

export function count(value: number, one: string, many = `${one}s`): string {
  return `${number(value)} ${value === 1 ? one : many}`;
}

/** In its largest units, such as `3h 20m`. */
export function duration(ms: number, units = 2): string {
  const first = UNITS.findIndex((unit) => ms >= unit.ms);
  if (first === -1) return `${Math.max(0, Math.round(ms))}ms`;
  return UNITS.map(({ name, ms: size }, index) => ({
    name,
    amount: Math.floor((ms % (UNITS[index - 1]?.ms ?? Infinity)) / size),
  }))
    .slice(first, first + units)
    .filter(({ amount }) => amount > 0)
    .map(({ name, amount }) => `${amount}${name}`)
    .join(' ');
}

export function relativeTime(at: number, now: number): string {
  const distance = Math.abs(now - at);
  if (distance < 60_000) return at > now ? 'any moment' : 'just now';
  if (at < now) return `${duration(distance, 1)} ago`;
  // To the nearest unit, so that a snooze of seven days does not start as six.
  const unit = UNITS.find(({ ms }) => distance >= ms)?.ms ?? 1;
  return `in ${duration(Math.round(distance / unit) * unit, 1)}`;
}

/** A stable code such as `state-missing` as words. */
export function words(code: string): string {
  return code.charAt(0).toUpperCase() + code.slice(1).replaceAll('-', ' ');
}

/** A source address without its registry, such as `hashicorp/aws`. */
export function providerName(source: string): string {
  return source.split('/').slice(-2).join('/');
}

export function shortCommit(commit: string): string {
  return commit.replace(/^([\da-f]{8})[\da-f]+/, '$1');
}

/** The first few, and how many more there are of `total`. */
export function someOf(names: string[], total = names.length): string {
  const shown = names.slice(0, 3);
  return shown.join(', ') + (total > shown.length ? ` and ${number(total - shown.length)} more` : '');
}
