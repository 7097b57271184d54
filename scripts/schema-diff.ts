import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { PrismaPg } from '@prisma/adapter-pg';
import { bindMigrationAwareSqlAdapterFactory } from '@prisma/driver-adapter-utils';
import * as bindings from '@prisma/schema-engine-wasm/schema_engine_bg';
import { Client } from 'pg';
import { packagePath } from '#system/package-root';

interface Glue {
  __wbg_set_wasm(exports: WebAssembly.Exports): void;
}

async function loadEngine(): Promise<void> {
  const file = new URL('schema_engine_bg.wasm', import.meta.resolve('@prisma/schema-engine-wasm'));
  const imports = { './schema_engine_bg.js': bindings } as unknown as WebAssembly.Imports;
  const { instance } = await WebAssembly.instantiate(await readFile(file), imports);
  (bindings as unknown as Glue).__wbg_set_wasm(instance.exports);
  Object.assign(globalThis, { PRISMA_WASM_PANIC_REGISTRY: { set_message: console.error } });
  (instance.exports.__wbindgen_start as () => void)();
}

async function schemaFiles(): Promise<{ path: string; content: string }[]> {
  const folder = packagePath('prisma', 'schema');
  const names = (await readdir(folder)).toSorted();
  return Promise.all(
    names.map(async (name) => ({ path: name, content: await readFile(path.join(folder, name), 'utf8') })),
  );
}

/** Prisma's adapter knows neither `"char"` nor `name[]`, which its own schema engine selects. */
function presentCatalogTypesAsText(): void {
  const asKnownType: Record<number, number> = { 18: 1042, 1003: 1009 };
  const query = Reflect.get(Client.prototype, 'query') as (...args: unknown[]) => unknown;
  Reflect.set(Client.prototype, 'query', function (this: Client, ...args: unknown[]): unknown {
    this.connection.once('rowDescription', ({ fields }: { fields: { dataTypeID: number }[] }) => {
      for (const field of fields) field.dataTypeID = asKnownType[field.dataTypeID] ?? field.dataTypeID;
    });
    return query.apply(this, args);
  });
}

/** The SQL that takes the database at `connectionString` to the Prisma schema; empty when they match. */
export async function schemaDiff(connectionString: string): Promise<string> {
  await loadEngine();
  presentCatalogTypesAsText();
  const files = await schemaFiles();
  const engine = await bindings.SchemaEngine.new(
    { datamodels: files.map((file) => [file.path, file.content]) },
    () => {},
    bindMigrationAwareSqlAdapterFactory(new PrismaPg({ connectionString, allowExitOnIdle: true })),
  );
  const { exitCode, stdout } = await engine.diff({
    from: { tag: 'schemaDatasource', files, configDir: packagePath('prisma') },
    to: { tag: 'schemaDatamodel', files },
    script: true,
    exitCode: true,
    filters: { externalTables: [], externalEnums: [] },
  });
  return exitCode === 0 ? '' : (stdout ?? '');
}
