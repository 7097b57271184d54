import { messageOf, UserError } from '#system/errors';
import { connect, type Database } from './database.ts';
import { EmbeddedPostgres } from './embedded-postgres.ts';
import { migrate } from './migrate.ts';
import { createPool } from './pool.ts';

export interface Store extends AsyncDisposable {
  db: Database;
  url: string;
}

/** Opens `databaseUrl`, or else the data folder's private Postgres, and migrates it. */
export async function openStore(dataDir: string, databaseUrl = process.env.DATABASE_URL): Promise<Store> {
  const embedded = databaseUrl ? null : await EmbeddedPostgres.hold(dataDir);
  const url = embedded?.url() ?? databaseUrl ?? '';
  const pool = createPool(url, { max: 10 });
  const close = async (): Promise<void> => {
    await pool.end();
    await embedded?.release();
  };
  try {
    await migrate(pool);
  } catch (error) {
    await close();
    if (embedded || error instanceof UserError) throw error;
    throw new UserError(`The database that DATABASE_URL names cannot be used: ${messageOf(error)}`);
  }
  return { db: connect(pool), url, [Symbol.asyncDispose]: close };
}
