import { Controller, Query } from '@nestjs/common';
import { pageOf, PageQuery, type Page } from '#contracts/page';
import {
  Exposure,
  ExposureQuery,
  HistoryQuery,
  MatrixQuery,
  MatrixRow,
  Provider,
  VersionSpan,
} from '#contracts/provider';
import { listExposures } from '#features/providers/versions/surveys.store';
import { listMatrix, listProviders, listVersionHistory } from '#features/providers/versions/queries';
import { Route } from '../http/route.ts';
import { Runtime } from '../runtime/runtime.ts';

@Controller('api/v1/providers')
export class ProvidersController {
  constructor(private readonly runtime: Runtime) {}

  @Route('GET', '', 'viewer', {
    summary: 'List providers and the versions in use',
    returns: pageOf(Provider),
  })
  list(@Query({ schema: PageQuery }) query: PageQuery): Promise<Page<Provider>> {
    return listProviders(this.runtime.db, query);
  }

  @Route('GET', 'matrix', 'viewer', {
    summary: 'List workspaces with their versions',
    returns: pageOf(MatrixRow),
  })
  matrix(@Query({ schema: MatrixQuery }) query: MatrixQuery): Promise<Page<MatrixRow>> {
    return listMatrix(this.runtime.db, query);
  }

  @Route('GET', 'history', 'viewer', {
    summary: "List a workspace's versions over time",
    returns: pageOf(VersionSpan),
  })
  history(@Query({ schema: HistoryQuery }) query: HistoryQuery): Promise<Page<VersionSpan>> {
    return listVersionHistory(this.runtime.db, query);
  }

  @Route('GET', 'exposures', 'viewer', {
    summary: 'List the ways in which versions get in unreviewed',
    returns: pageOf(Exposure),
  })
  exposures(@Query({ schema: ExposureQuery }) query: ExposureQuery): Promise<Page<Exposure>> {
    return listExposures(this.runtime.db, query);
  }
}
