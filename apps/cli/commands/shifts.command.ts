import type { Command } from 'commander';
import { withFleetPath, withResponseOptions } from '../fleet-options.ts';
import type { ShiftsFlags } from './shifts.run.ts';

export function shiftsCommand(program: Command): void {
  withResponseOptions(withFleetPath(program.command('shifts')))
    .description('list provider shifts; exits 2 while one is open or its recovery has failed')
    .option(
      '--verify',
      'first scan the harmed workspaces, and check the recovery of those that got away',
      false,
    )
    .action(async (path: string, flags: ShiftsFlags) =>
      (await import('./shifts.run.ts')).runShifts(path, flags),
    );
}
