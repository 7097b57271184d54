import type { Command } from 'commander';
import { withFleetPath, withResponseOptions, withWorkspaceOption } from '../fleet-options.ts';
import type { CanaryFlags } from './canary.run.ts';

export function canaryCommand(program: Command): void {
  withResponseOptions(withWorkspaceOption(withFleetPath(program.command('canary'))))
    .description('try newer provider versions in scratch copies; exits 2 if one would change a plan')
    .option('--provider <name>', 'with --to: the provider to try, such as aws')
    .option('--to <version>', 'try this version, and not the newest that each constraint admits')
    .action(async (path: string, flags: CanaryFlags) =>
      (await import('./canary.run.ts')).runCanary(path, flags),
    );
}
