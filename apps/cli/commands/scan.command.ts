import type { Command } from 'commander';
import type { ScanFlags } from './scan.run.ts';

export function scanCommand(program: Command): void {
  program
    .command('scan')
    .description(
      'scan every workspace once; exits 0 for nothing to act on, 2 for something, 1 for any unknown',
    )
    .argument('[path]', 'a folder of Terraform code, or a driftline.yaml', '.')
    .option(
      '--workspace <glob>',
      'only the workspaces whose names match; can be repeated',
      (glob, earlier?: string[]) => [...(earlier ?? []), glob],
    )
    .option('--full', 'always run the engine', false)
    .option('--json', 'print one JSON document', false)
    .action(async (path: string, flags: ScanFlags) =>
      (await import('./scan.run.ts')).runScanCommand(path, flags),
    );
}
