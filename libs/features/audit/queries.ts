import type { AuditEntry, AuditQuery } from '#contracts/access';
import type { Page } from '#contracts/page';
import type { Db } from '#db/database';
import type { AuditEntry as Row } from '#db/generated/client';
import { newestFirst, pageOfQuery } from '#db/paging';
import { allOf, containing, sql } from '#db/sql';
import { asJson } from '#db/as-json';
import { storedAuditDetail } from './store.ts';

type NamedRow = Row & Pick<AuditEntry, 'name' | 'path'>;

const NOUN = sql`split_part(a.subject, ':', 1)`;
const ID = sql`substring(a.subject FROM '^[a-z]+:([0-9]{1,18})$')::bigint`;
/** Triage and rules note the resource and its workspace. */
const PLACE = sql`(a.detail->>'address') || ' in ' || (a.detail->>'workspace')`;
const IS_WORKSPACE = sql`split_part(a.action, '.', 1) IN ('workspace', 'lock')`;

/** What has since been deleted keeps its bare subject. */
const NAME = sql`coalesce(${PLACE}, CASE ${NOUN}
  WHEN 'anomaly' THEN (SELECT title FROM "Anomaly" WHERE id = ${ID})
  WHEN 'shift' THEN (SELECT title FROM "Shift" WHERE id = ${ID})
  WHEN 'delivery' THEN (SELECT title FROM "Delivery" WHERE id = ${ID})
  WHEN 'rule' THEN (SELECT address || ' in ' || workspace FROM "IgnoreRule" WHERE id = ${ID})
  WHEN 'canary' THEN (SELECT 'Canary of ' || provider || ' ' || version FROM "Canary" WHERE id = ${ID})
  WHEN 'pin' THEN (SELECT 'Pin of ' || provider || ' at ' || version FROM "Pin" WHERE id = ${ID})
  WHEN 'hold' THEN (SELECT concat_ws(' ', 'Hold on', coalesce(provider, 'all applies'), version) FROM "Hold" WHERE id = ${ID})
  END, a.subject)`;

/** Spares a search the look-ups for most entries. */
const HAS_NAME = sql`(a.detail ? 'address' OR a.subject NOT LIKE 'finding:%')`;

const PATH = sql`CASE
  WHEN ${IS_WORKSPACE} THEN (SELECT '/workspaces/' || id FROM "Workspace" WHERE name = a.subject ORDER BY "removedAt" DESC LIMIT 1)
  ELSE CASE ${NOUN}
    WHEN 'finding' THEN '/findings/' || ${ID}
    WHEN 'anomaly' THEN '/anomalies/' || ${ID}
    WHEN 'shift' THEN '/shifts/' || ${ID}
    WHEN 'canary' THEN '/providers/canaries/' || ${ID}
    WHEN 'pin' THEN '/providers?tab=pins'
    WHEN 'hold' THEN '/providers?tab=holds'
    WHEN 'rule' THEN '/rules'
    WHEN 'delivery' THEN '/system?tab=deliveries'
  END END`;

function toEntry(row: NamedRow): AuditEntry {
  return { ...asJson(row), detail: storedAuditDetail.read(row.detail) };
}

export function listAudit(db: Db, query: AuditQuery): Promise<Page<AuditEntry>> {
  const pattern = query.subject && containing(query.subject);
  const filters = allOf([
    query.actor && sql`actor = ${query.actor}`,
    query.action && sql`action LIKE ${containing(query.action).slice(1)}`,
    pattern && sql`(subject ILIKE ${pattern} OR (${HAS_NAME} AND ${NAME} ILIKE ${pattern}))`,
  ]);
  const [select, from] = [sql`a.*, ${NAME} AS name, ${PATH} AS path`, sql`"AuditEntry" a WHERE ${filters}`];
  return pageOfQuery(
    db,
    { ...query, search: query.subject },
    { select, from, order: newestFirst(sql`id`) },
    toEntry,
  );
}
