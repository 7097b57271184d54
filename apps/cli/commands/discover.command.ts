import type { Command } from 'commander';

export function discoverCommand(program: Command): void {
  program
    .command('discover')
    .description('list the workspaces; runs no engine and needs no cloud credentials')
    .argument('[path]', 'a folder of Terraform code, or a driftline.yaml', '.')
    .option('--json', 'print one JSON document')
    .action(async (path: string, options: { json?: boolean }) =>
      (await import('./discover.run.ts')).runDiscover(path, options),
    );
}
