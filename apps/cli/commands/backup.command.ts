import type { Command } from 'commander';

export function backupCommands(program: Command): void {
  program
    .command('backup')
    .description('write everything that is stored to one file; the daemon may keep running')
    .argument('<file>', 'a new file, such as driftline.backup.gz')
    .action(async (file: string) => (await import('./backup.run.ts')).runBackup(file));
  program
    .command('restore')
    .description('load a backup into an empty data folder or DATABASE_URL')
    .argument('<file>', 'a file that "driftline backup" wrote')
    .action(async (file: string) => (await import('./backup.run.ts')).runRestore(file));
}
