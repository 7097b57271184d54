import type { Command } from 'commander';
import { withFleetPath, withResponseOptions } from '../fleet-options.ts';
import type { ShiftsFlags } from './shifts.run.ts';

export function shiftsCommand(program: Command): void {
  withResponseOptions(withFleetPath(program.command('shifts')))
    .description('list provider shifts; exits 2 while one is open or its recovery has failed')
    .option('--verify', 'first check the recovery of workspaces that have left a harmful version', false)
    .action(async (path: string, flags: ShiftsFlags) =>
      (await import('./shifts.run.ts')).runShifts(path, flags),
    );
}
