import { userInfo } from 'node:os';
import type { ConnectionOptions } from 'node:tls';
import { Pool } from 'pg';
import { firstSet } from '#cloud/environment';
import { CONNECT_TIMEOUT_MS, SILENCE_TIMEOUT_MS } from '#cloud/network';
import { reused } from '#cloud/reuse';
import type { BackendTarget } from '../backend.ts';
import { invalidSettings, readNamedFile } from '../settings.ts';

export interface PgConnection {
  host: string;
  port: number;
  database: string;
  user: string;
  password: string;
  sslMode: string;
  pem: Pick<ConnectionOptions, 'ca' | 'cert' | 'key'>;
}

/** The driver's own parser knows only URLs, and fills what they lack from Driftline's environment. */
export function readConnection(text: string, target: BackendTarget): PgConnection {
  const given = /^postgres(ql)?:\/\//.test(text) ? urlParameters(text) : keywordParameters(text);
  const get = (name: string, variable = `PG${name.toUpperCase()}`): string | undefined =>
    given[name] || firstSet(target.environment, variable);
  const [ca, cert, key] = [get('sslrootcert'), get('sslcert'), get('sslkey')].map((file) =>
    file && file !== 'system' ? readNamedFile(file, target) : undefined,
  );
  const user = get('user') ?? userInfo().username;
  return {
    host: get('host') ?? 'localhost',
    port: Number(get('port') ?? 5432),
    database: get('dbname', 'PGDATABASE') ?? user,
    user,
    password: get('password') ?? '',
    sslMode: get('sslmode') ?? 'require',
    pem: { ca, cert, key },
  };
}

export const poolFor = reused(({ password, sslMode, pem, ...server }: PgConnection): Promise<Pool> => {
  // As the engines' driver: `require` checks the certificate only if an authority is named.
  const ssl: ConnectionOptions = {
    ...pem,
    rejectUnauthorized: sslMode.startsWith('verify') || pem.ca !== undefined,
    ...(sslMode !== 'verify-full' && { checkServerIdentity: () => undefined }),
  };
  const pool = new Pool({
    ...server,
    // A function, because the driver replaces an empty text with PGPASSWORD.
    password: () => password,
    ssl: sslMode === 'disable' || server.host.startsWith('/') ? false : ssl,
    application_name: 'driftline',
    max: 2,
    allowExitOnIdle: true,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    query_timeout: SILENCE_TIMEOUT_MS,
  });
  // An idle connection that breaks is dropped, and the next query makes another.
  return Promise.resolve(pool.on('error', () => {}));
});

function urlParameters(text: string): Record<string, string | undefined> {
  try {
    // A URL for a unix socket may have a user and no host, which the URL standard does not allow.
    const url = new URL(text.replace(/^([^/]*\/\/[^/]*@)\//, '$1localhost/'));
    return {
      host: decodeURIComponent(url.hostname).replaceAll(/[[\]]/g, ''),
      port: url.port,
      user: decodeURIComponent(url.username),
      password: decodeURIComponent(url.password),
      dbname: decodeURIComponent(url.pathname.slice(1)),
      ...Object.fromEntries(url.searchParams),
    };
  } catch {
    throw invalidSettings('pg', 'has a conn_str that is not a valid URL');
  }
}

function keywordParameters(text: string): Record<string, string | undefined> {
  const pairs = [...text.matchAll(/(\w+)\s*=\s*(?:'((?:\\.|[^'\\])*)'|((?:\\.|[^\s\\])*))/g)];
  if (text !== '' && pairs.length === 0) throw invalidSettings('pg', 'has no usable conn_str');
  return Object.fromEntries(
    pairs.map(([, name = '', quoted, bare = '']) => [name, (quoted ?? bare).replaceAll(/\\(.)/g, '$1')]),
  );
}
