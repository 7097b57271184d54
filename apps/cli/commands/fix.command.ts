import type { Command } from 'commander';
import { withFleetPath, withWorkspaceOption } from '../fleet-options.ts';
import type { FixFlags } from './fix.run.ts';

const collect = (address: string, earlier: string[] = []): string[] => [...earlier, address];

export function fixCommand(program: Command): void {
  withWorkspaceOption(withFleetPath(program.command('fix')))
    .description(
      'print a patch that accepts the drift, proven by a plan; exits 0 for all proven, 2 for some left out',
    )
    .option(
      '--address <address>',
      'only this resource, even if it is an exposure, or TYPE:ID of an unmanaged object; can be repeated',
      collect,
    )
    .option('--except <address>', 'leave this resource alone; can be repeated', collect)
    .option('--accept-exposures', 'also accept changes that open something up', false)
    .option('--ignore', 'add a narrow ignore_changes in place of the values', false)
    .option('--write', 'apply the patch to the files', false)
    .option('--pr', 'open or update a pull request for each workspace', false)
    .action(async (path: string, flags: FixFlags) => (await import('./fix.run.ts')).runFix(path, flags));
}
