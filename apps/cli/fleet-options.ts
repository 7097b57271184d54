import type { Command } from 'commander';

export interface ResponseFlags {
  patch?: string;
  source?: string;
  reproduction?: string;
  json: boolean;
}

export function withFleetPath(command: Command): Command {
  return command
    .argument('[path]', 'a folder of Terraform code, or a driftline.yaml', '.')
    .option('--json', 'print one JSON document', false);
}

export function withWorkspaceOption(command: Command): Command {
  return command.option(
    '--workspace <glob>',
    'only the workspaces whose names match; can be repeated',
    (glob, earlier?: string[]) => [...(earlier ?? []), glob],
  );
}

/** What a shift and a canary both offer. */
export function withResponseOptions(command: Command): Command {
  return command
    .option('--patch <id>', 'print only the patch that pins the old version, for git apply')
    .option('--source <name>', 'with --patch: the source to print it for, where there are several')
    .option('--reproduction <id>', "print only a redacted report for the provider's maintainers");
}
