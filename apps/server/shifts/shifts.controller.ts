import { Controller, Param, Query } from '@nestjs/common';
import { PinPatch, Reproduction } from '#contracts/impact';
import { pageOf, type Page } from '#contracts/page';
import { Shift, ShiftDetail, ShiftMember, ShiftMemberQuery, ShiftQuery } from '#contracts/shift';
import { listShiftMembers } from '#features/providers/shifts/members.queries';
import { getShift, listShifts, shiftPatch, shiftReproduction } from '#features/providers/shifts/queries';
import { requestRecovery } from '#features/providers/shifts/store';
import { Actor, Route } from '../http/route.ts';
import { Runtime } from '../runtime/runtime.ts';

@Controller('api/v1/shifts')
export class ShiftsController {
  constructor(private readonly runtime: Runtime) {}

  @Route('GET', '', 'viewer', { summary: 'List provider shifts, newest first', returns: pageOf(Shift) })
  list(@Query({ schema: ShiftQuery }) query: ShiftQuery): Promise<Page<Shift>> {
    return listShifts(this.runtime.db, query);
  }

  @Route('GET', ':id', 'viewer', {
    summary: 'Read a shift, its rollout and how it got in',
    returns: ShiftDetail,
  })
  get(@Param('id') id: string): Promise<ShiftDetail> {
    return getShift(this.runtime.db, id);
  }

  @Route('GET', ':id/workspaces', 'viewer', {
    summary: "List a shift's workspaces, with proof and recovery",
    returns: pageOf(ShiftMember),
  })
  members(
    @Param('id') id: string,
    @Query({ schema: ShiftMemberQuery }) query: ShiftMemberQuery,
  ): Promise<Page<ShiftMember>> {
    return listShiftMembers(this.runtime.db, id, query);
  }

  @Route('GET', ':id/patch', 'viewer', {
    summary: 'Write the patch that pins the old version',
    returns: PinPatch,
  })
  patch(@Param('id') id: string): Promise<PinPatch> {
    return shiftPatch(this.runtime.db, id);
  }

  @Route('GET', ':id/reproduction', 'viewer', {
    summary: "Write a report for the provider's maintainers",
    returns: Reproduction,
  })
  reproduction(@Param('id') id: string): Promise<Reproduction> {
    return shiftReproduction(this.runtime.db, id);
  }

  @Route('POST', ':id/recovery', 'operator', {
    summary: 'Check the recovery again',
    returns: ShiftDetail,
    status: 202,
  })
  recover(@Param('id') id: string, @Actor() actor: string): Promise<ShiftDetail> {
    return requestRecovery(this.runtime.db, id, actor);
  }
}
