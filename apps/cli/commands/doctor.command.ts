import type { Command } from 'commander';
import { withFleetPath } from '../fleet-options.ts';
import type { DoctorFlags } from './doctor.run.ts';

export function doctorCommand(program: Command): void {
  withFleetPath(program.command('doctor'))
    .description('check the configuration, tools, credentials and backends; exits 1 if any check fails')
    .option('--send-test', 'send a test message to each alert channel', false)
    .action(async (path: string, flags: DoctorFlags) =>
      (await import('./doctor.run.ts')).runDoctor(path, flags),
    );
}
