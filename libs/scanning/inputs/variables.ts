import path from 'node:path';
import type { Environment } from '#engine/process';
import { parseHcl } from '#formats/hcl/hcl';
import { MEGABYTE, readText } from '#system/files';
import { tryOr } from '#util/errors';

type Assignment = readonly [name: string, value: unknown];

/** Every value that var files and `TF_VAR_*` give. One from the environment is listed as text and as HCL. */
export function givenVariables(varFiles: string[], environment: Environment): Assignment[] {
  const fromEnvironment = Object.entries(environment).filter(([name]) => name.startsWith('TF_VAR_'));
  return [
    ...varFiles.flatMap((file) => assignments(() => readText(file, 16 * MEGABYTE), path.basename(file))),
    ...fromEnvironment.map(([name, value]) => [name.slice(7), value] as const),
    ...fromEnvironment.flatMap(([name, value]) => assignments(() => `${name.slice(7)} = ${value}`, name)),
  ];
}

function assignments(read: () => string, name: string): Assignment[] {
  // The engine reports a broken file.
  return tryOr(
    () => [...parseHcl(read(), name).attributes].map(([key, { value }]) => [key, value] as const),
    [],
  );
}
