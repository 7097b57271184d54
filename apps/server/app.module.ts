import type { Type } from '@nestjs/common';
import { AuditModule } from './audit/audit.module.ts';

/** One module for each noun of the API. */
export const apiModules: Type[] = [AuditModule];
