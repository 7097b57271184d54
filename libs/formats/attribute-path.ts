import { quoteHcl, unquoteHcl } from './address.ts';
import type { Path } from './json.ts';

/** `tags["Owner"]` or `root_block_device[0].volume_size`, as `ignore_changes` takes it. */
export function formatPath(path: Path): string {
  const steps = path.map((step, index) => {
    if (typeof step === 'number') return `[${step}]`;
    if (index === 0) return step;
    return typeof path[index - 1] === 'number' && /^[a-z_]\w*$/i.test(step)
      ? `.${step}`
      : `[${quoteHcl(step)}]`;
  });
  return steps.join('');
}

export function parsePath(text: string): Path {
  return [...text.matchAll(/"((?:[^"\\]|\\.)*)"|[^\s."[\]]+/gs)].map(([word, quoted]) => {
    if (quoted !== undefined) return unquoteHcl(quoted);
    return /^\d+$/.test(word) ? Number(word) : word;
  });
}
