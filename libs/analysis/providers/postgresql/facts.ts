import type { TypeFacts } from '../type-facts.ts';

export const POSTGRESQL: TypeFacts = {
  stateful: ['postgresql_database', 'postgresql_schema', 'postgresql_*replication_slot'],
  replaceable: ['postgresql_grant', 'postgresql_grant_role', 'postgresql_default_privileges'],
  guards: ['postgresql_security_label'],
  unordered: ['postgresql_publication.publish_param'],
  mirrors: { 'postgresql_role.roles': ['postgresql_grant_role'] },
};
