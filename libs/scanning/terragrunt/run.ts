import { existsSync } from 'node:fs';
import { failureOf } from '#engine/causes-of-failure';
import { logDiagnostics, type Engine } from '#engine/command';
import { ScanFailure } from '#engine/failure';
import { run } from '#engine/process';
import { ALIAS } from './variables.ts';

const SETTINGS = {
  TG_BACKEND_BOOTSTRAP: 'false',
  TG_BACKEND_REQUIRE_BOOTSTRAP: 'true',
  TG_DISABLE_BUCKET_UPDATE: 'true',
  TG_NON_INTERACTIVE: 'true',
  TG_NO_AUTO_PROVIDER_CACHE_DIR: 'true',
  TG_NO_AUTO_RETRY: 'true',
  TG_NO_COLOR: 'true',
  TG_NO_TIPS: 'true',
  TG_LOG_LEVEL: 'error',
  TG_LOG_FORMAT: 'bare',
};

/** Quoted text, with the word before it where that shows it to be a name. */
const QUOTED = /(\b(?:function|named|dependency|include|unit|stack|argument|for) )?"(?:[^"\\]|\\[^])*"/g;

interface Copy {
  tree: string;
  /** The source's top in it. */
  top: string;
}

export async function runTerragrunt(terragrunt: Engine, args: string[], { tree, top }: Copy): Promise<void> {
  if (!existsSync(terragrunt.cwd)) {
    throw new ScanFailure(
      'invalid-configuration',
      `The stack generates no unit at this path. Check its stack file.`,
    );
  }
  terragrunt.log(`$ terragrunt ${args.join(' ')}`);
  const env = { ...terragrunt.env, ...SETTINGS };
  const { exitCode, stderr } = await run(terragrunt.binary.path, args, { ...terragrunt, env });
  if (exitCode === 0) return;
  const detail = errorIn(stderr.replaceAll(`${top}/`, '').replaceAll(tree, ''));
  const errors = [{ severity: 'error' as const, summary: 'Terragrunt failed', detail, place: '' }];
  logDiagnostics(terragrunt, errors);
  throw failureOf(errors, fallbackFor(detail));
}

/**
 * Only the last record, which sums up: those before it show code and values. A value can come from
 * `run_cmd` or SOPS, where no scan learns that it is secret, so none that is quoted is kept.
 */
function errorIn(stderr: string): string {
  return (stderr.split(/^ERRO\[\d+\] /m).at(-1) ?? '')
    .replaceAll(QUOTED, (whole, word: string = '') =>
      word && /^\w+ "[\w.-]+"$/.test(whole) ? whole : `${word}(a value)`,
    )
    .replaceAll(/(?<=:\/\/)[^/\s]+@|(?<=[?&](?!ref=)[\w-]+=)[^&\s]+/g, '')
    .replaceAll(ALIAS, '')
    .replaceAll(/^\s*(\d+ errors|error) occurred:$|^\s*\* /gm, '')
    .replaceAll(/\n\s*\n/g, '\n')
    .trim();
}

function fallbackFor(detail: string): Parameters<typeof failureOf>[1] {
  if (/downloading source|error downloading/i.test(detail)) {
    const advice = "The unit's source cannot be downloaded. Check it, and the account's SSH key or token.";
    return { reason: 'module-unavailable', advice };
  }
  const advice = /Required environment variable/.test(detail)
    ? "The unit reads a variable that its scan does not get. Set it in the env of the workspace's account."
    : 'Terragrunt cannot prepare this unit. Fix the error that it gave.';
  return { reason: 'invalid-configuration', advice };
}
