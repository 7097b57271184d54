import type { Command } from 'commander';
import type { UnlockFlags } from './locks.run.ts';

const PATH = 'a folder of Terraform code, or a driftline.yaml';

export function locksCommands(program: Command): void {
  program
    .command('locks')
    .description("read every workspace's lock now; exits 2 if any is stale, else 1 if any cannot be read")
    .argument('[path]', PATH, '.')
    .option('--json', 'print one JSON document', false)
    .action(async (path: string, flags: { json: boolean }) =>
      (await import('./locks.run.ts')).runLocks(path, flags),
    );
  program
    .command('unlock')
    .description('release one lock, if it still has the given id; goes in the audit log')
    .argument('[path]', PATH, '.')
    .requiredOption('--workspace <name>', 'as "driftline locks" names it')
    .requiredOption('--id <lock id>', 'as "driftline locks" shows it')
    .requiredOption('--operator <name>', 'who decided to release it')
    .requiredOption('--note <text>', 'how you know that its holder has stopped')
    .option('--json', 'print one JSON document', false)
    .action(async (path: string, flags: UnlockFlags) =>
      (await import('./locks.run.ts')).runUnlock(path, flags),
    );
}
