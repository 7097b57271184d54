// Commands that undo what no apply would. They are made from the masked diff, and so hold no secret.
import type { Finding } from '#contracts/finding';
import { parsePath } from '#formats/attribute-path';
import { MASK } from '#formats/secrets/redactor';
import { hooksOf } from '../providers/hooks.ts';
import { applyLeaves } from '../source.ts';
import type { Subject } from '../subject.ts';
import { shellCommand } from './shell.ts';

/** Null where none is known, or one would need a secret. */
export function revertCommands(finding: Finding, subject: Subject): string | null {
  const left = finding.diff.filter(
    ({ origin, path }) =>
      origin === 'drift' &&
      (finding.nextApply === 'leaves' || applyLeaves(subject, parsePath(path)) === true),
  );
  const commands = hooksOf(subject.type).revertCommands?.(finding, subject, left) ?? [];
  const text = commands.map(shellCommand).join('\n');
  return text === '' || text.includes(MASK) ? null : text;
}
