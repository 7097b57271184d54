import { randomBytes } from 'node:crypto';
import { Role, ApiToken, type CreatedToken, type NewToken, type Session } from '#contracts/access';
import type { Page, PageQuery } from '#contracts/page';
import { sha256 } from '#util/digest';
import { ConflictError, NotFoundError } from '#util/errors';
import { lockUntilCommit, type Db } from '#db/database';
import { announce } from '#db/live';
import type { ApiToken as TokenRow, Prisma } from '#db/generated/client';
import { pageOfTable, rowId } from '#db/paging';
import { asJson } from '#db/as-json';
import { DAY } from '#util/time';

const LAST_USED_PRECISION_MS = 60_000;
const START_TOKEN = { name: 'admin', role: 'admin', createdBy: 'serve' } as const;
const START_TOKEN_DAYS = 7;
const FROM_ENVIRONMENT = 'DRIFTLINE_ADMIN_TOKEN';

/** 256 random bits, so that a plain digest is safe to store. */
function newSecret(prefix: string): string {
  return prefix + randomBytes(32).toString('base64url');
}

function usable(): Prisma.ApiTokenWhereInput {
  return { revokedAt: null, OR: [{ expiresAt: null }, { expiresAt: { gt: new Date() } }] };
}

function statusOf({ revokedAt, expiresAt }: TokenRow): ApiToken['status'] {
  if (revokedAt) return 'revoked';
  return expiresAt && expiresAt <= new Date() ? 'expired' : 'active';
}

function isFromEnvironment({ createdBy, expiresAt }: TokenRow): boolean {
  return createdBy === FROM_ENVIRONMENT && expiresAt === null;
}

function toToken(row: TokenRow): ApiToken {
  const status = statusOf(row);
  return ApiToken.parse({
    ...asJson(row),
    status,
    revocable: status === 'active' && !isFromEnvironment(row),
  });
}

async function insertToken(db: Db, createdBy: string, wanted: NewToken): Promise<CreatedToken> {
  const token = newSecret('dl_');
  const expiresAt = new Date(Date.now() + wanted.expiresInDays * DAY);
  const row = await db.apiToken.create({
    data: { name: wanted.name, role: wanted.role, hash: sha256(token), createdBy, expiresAt },
  });
  return { ...toToken(row), token };
}

export async function createToken(
  transaction: Db,
  createdBy: string,
  wanted: NewToken,
): Promise<CreatedToken> {
  await lockUntilCommit(transaction, 'tokens');
  if (await transaction.apiToken.count({ where: { name: wanted.name, ...usable() } })) {
    throw new ConflictError(
      `An active token is already named "${wanted.name}". Choose another name, so that the audit log tells them apart.`,
    );
  }
  await announce(transaction, 'tokens');
  return insertToken(transaction, createdBy, wanted);
}

/**
 * Leaves one token that a start grants: the environment's, or else a new one, which it returns. Those of
 * earlier starts end, with their logins.
 */
export async function renewStartToken(db: Db, fromEnvironment: string | undefined): Promise<string | null> {
  const hash = fromEnvironment ? sha256(fromEnvironment) : '';
  await db.apiToken.deleteMany({
    where: { hash: { not: hash }, OR: [START_TOKEN, { createdBy: FROM_ENVIRONMENT, expiresAt: null }] },
  });
  await announce(db, 'tokens');
  if (fromEnvironment) {
    const data = { ...START_TOKEN, hash, createdBy: FROM_ENVIRONMENT };
    await db.apiToken.createMany({ data, skipDuplicates: true });
    // One that was revoked stays so, since it may have leaked.
    if (await db.apiToken.count({ where: { hash, ...usable() } })) return null;
  }
  const wanted = { ...START_TOKEN, expiresInDays: START_TOKEN_DAYS };
  return (await insertToken(db, START_TOKEN.createdBy, wanted)).token;
}

export function listTokens(db: Db, query: PageQuery): Promise<Page<ApiToken>> {
  return pageOfTable(db.apiToken, query, { where: {} }, toToken);
}

export async function revokeToken(db: Db, id: string): Promise<ApiToken> {
  const row = await db.apiToken.findFirst({ where: { id: rowId(id), revokedAt: null } });
  if (!row) throw new NotFoundError(`No token in use has the id "${id}".`);
  if (isFromEnvironment(row)) {
    throw new ConflictError(
      `This token is ${FROM_ENVIRONMENT}. To end it, change or unset that variable and restart Driftline.`,
    );
  }
  const revoked = await db.apiToken.update({ where: { id: row.id }, data: { revokedAt: new Date() } });
  await announce(db, 'tokens');
  return toToken(revoked);
}

/** What a token or a login allows. */
export interface Grant {
  session: Session;
  tokenId?: string;
  endsAt: Date | null;
}

/** Why a token or a login allows nothing, for whoever holds it. */
export interface Refusal {
  refused: string;
}

async function grantOf(db: Db, row: TokenRow): Promise<Grant | Refusal> {
  const [{ name }, status] = [row, statusOf(row)];
  if (status !== 'active')
    return {
      refused: `The token "${name}" ${status === 'expired' ? 'has expired' : 'was revoked'}. Ask an admin for a new one.`,
    };
  if (Date.now() - (row.lastUsedAt?.getTime() ?? 0) > LAST_USED_PRECISION_MS) {
    await db.apiToken.updateMany({ where: { id: row.id }, data: { lastUsedAt: new Date() } });
  }
  return { session: { name, role: Role.parse(row.role) }, tokenId: String(row.id), endsAt: row.expiresAt };
}

export async function checkToken(db: Db, token: string): Promise<Grant | Refusal> {
  const row = await db.apiToken.findUnique({ where: { hash: sha256(token) } });
  if (row) return grantOf(db, row);
  return {
    refused:
      'This token is not known. Check that all of it was copied. A printed link works only until the next start.',
  };
}

/** Returns the cookie's value. */
export async function createLogin(
  db: Db,
  session: Session,
  lifetimeMs: number,
  tokenId?: string,
): Promise<string> {
  const secret = newSecret('');
  await db.login.create({
    data: {
      hash: sha256(secret),
      name: session.name,
      role: session.role,
      expiresAt: new Date(Date.now() + lifetimeMs),
      tokenId: tokenId ? rowId(tokenId) : null,
    },
  });
  return secret;
}

export async function checkLogin(db: Db, secret: string): Promise<Grant | Refusal> {
  const row = await db.login.findUnique({ where: { hash: sha256(secret) }, include: { token: true } });
  if (!row)
    return {
      refused: 'Your login has ended: you logged out, or a restart replaced its token. Log in again.',
    };
  if (row.expiresAt <= new Date()) return { refused: 'Your login has expired. Log in again.' };
  const ofToken = row.token && (await grantOf(db, row.token));
  if (ofToken && 'refused' in ofToken) return ofToken;
  const endsAt = ofToken?.endsAt && ofToken.endsAt < row.expiresAt ? ofToken.endsAt : row.expiresAt;
  return { session: { name: row.name, role: Role.parse(row.role) }, endsAt };
}

export async function endLogin(db: Db, secret: string): Promise<void> {
  const { count } = await db.login.deleteMany({ where: { hash: sha256(secret) } });
  if (count > 0) await announce(db, 'tokens');
}
