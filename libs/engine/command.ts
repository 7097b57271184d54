import type { Binary } from './binaries.ts';
import { failureOf, type Fallback } from './causes-of-failure.ts';
import { describe, readErrors, type Diagnostic } from './diagnostics.ts';
import { run, type RunOptions } from './process.ts';

/** An engine, and the private folder that it runs in. */
export interface Engine extends RunOptions {
  binary: Binary;
  /** Takes text that is not yet redacted. */
  log(line: string): void;
}

/** Runs a command that reports in text, and returns its output. */
export async function command(engine: Engine, args: string[], fallback: Fallback): Promise<string> {
  engine.log(`$ ${engine.binary.name} ${args.join(' ')}`);
  const { exitCode, stdout, stderr } = await run(engine.binary.path, args, engine);
  if (exitCode === 0) return stdout;
  const errors = readErrors(stderr);
  logDiagnostics(engine, errors);
  throw failureOf(errors, fallback);
}

export function logDiagnostics(engine: Engine, diagnostics: Diagnostic[]): void {
  for (const diagnostic of diagnostics) engine.log(`${diagnostic.severity}: ${describe(diagnostic)}`);
}
