import { Body, Controller, Param, Query } from '@nestjs/common';
import { Closing, Hold, HoldChange, HoldQuery, NewHold } from '#contracts/hold';
import { pageOf, type Page } from '#contracts/page';
import { changeHold, listHolds, placeHold, releaseHold } from '#features/providers/holds/store';
import { Actor, Route } from '../http/route.ts';
import { Runtime } from '../runtime/runtime.ts';

@Controller('api/v1/providers/holds')
export class HoldsController {
  constructor(private readonly runtime: Runtime) {}

  @Route('GET', '', 'viewer', { summary: 'List holds, newest first', returns: pageOf(Hold) })
  list(@Query({ schema: HoldQuery }) query: HoldQuery): Promise<Page<Hold>> {
    return listHolds(this.runtime.db, query);
  }

  @Route('POST', '', 'operator', {
    summary: 'Place a hold, which the gate honours',
    returns: Hold,
    status: 201,
  })
  place(@Body({ schema: NewHold }) hold: NewHold, @Actor() actor: string): Promise<Hold> {
    return placeHold(this.runtime.db, hold, actor);
  }

  @Route('PATCH', ':id', 'operator', {
    summary: "Change a hold's owner, or when it is due for review",
    returns: Hold,
  })
  change(
    @Param('id') id: string,
    @Body({ schema: HoldChange }) change: HoldChange,
    @Actor() actor: string,
  ): Promise<Hold> {
    return changeHold(this.runtime.db, id, change, actor);
  }

  @Route('POST', ':id/release', 'operator', { summary: 'Release a hold', returns: Hold })
  release(
    @Param('id') id: string,
    @Body({ schema: Closing }) { note }: Closing,
    @Actor() actor: string,
  ): Promise<Hold> {
    return releaseHold(this.runtime.db, id, note, actor);
  }
}
