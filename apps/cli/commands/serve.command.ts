import { InvalidArgumentError, Option, type Command } from 'commander';
import { DEFAULT_PORT } from '#system/default-port';
import type { ServeFlags } from './serve.run.ts';

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('A port is a number from 0 to 65535.');
}

export function serveCommand(program: Command): void {
  program
    .command('serve')
    .description('run the daemon and the dashboard')
    .argument('[path]', 'a folder of Terraform code, or a driftline.yaml')
    .addOption(
      new Option('--port <number>', `the port (default: ${DEFAULT_PORT}; for a worker, any free one)`)
        .env('PORT')
        .argParser(parsePort),
    )
    .addOption(
      new Option('--host <address>', 'the address to listen on').env('DRIFTLINE_HOST').default('127.0.0.1'),
    )
    .addOption(
      new Option('--role <role>', 'what this process does').choices(['all', 'api', 'worker']).default('all'),
    )
    .option('--accounts <names>', 'scan only these accounts, separated by commas', (text) => text.split(','))
    .option('--demo', 'serve the demo fleet where no path is given')
    .action(async (path: string | undefined, flags: Omit<ServeFlags, 'port'> & { port?: number }) => {
      const port = flags.port ?? (flags.role === 'worker' ? 0 : DEFAULT_PORT);
      await (await import('./serve.run.ts')).runServe(path, { ...flags, port });
    });
}
