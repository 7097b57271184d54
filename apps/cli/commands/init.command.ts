import type { Command } from 'commander';

export function initCommand(program: Command): void {
  program
    .command('init')
    .description('Write a commented driftline.yaml from what is discovered')
    .argument('[folder]', 'a folder of Terraform code', '.')
    .option('--print', 'write to standard output instead')
    .action(async (folder: string, options: { print?: boolean }) => {
      const { runInit } = await import('./init.run.ts');
      await runInit(folder, options);
    });
}
