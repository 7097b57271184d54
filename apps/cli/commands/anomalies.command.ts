import type { Command } from 'commander';
import { withFleetPath } from '../fleet-options.ts';
import type { AnomaliesFlags } from './anomalies.run.ts';

export function anomaliesCommand(program: Command): void {
  withFleetPath(program.command('anomalies'))
    .description('list open anomalies; exits 2 if there are any')
    .option('--resolve <id>', 'first close an event that you have looked into')
    .option('--note <text>', 'with --resolve: what you found, for the audit log')
    .action(async (path: string, flags: AnomaliesFlags) =>
      (await import('./anomalies.run.ts')).runAnomalies(path, flags),
    );
}
