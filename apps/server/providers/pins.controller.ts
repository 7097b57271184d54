import { Body, Controller, Param, Query } from '@nestjs/common';
import { Closing } from '#contracts/hold';
import { PinPatch } from '#contracts/impact';
import { pageOf, type Page } from '#contracts/page';
import { NewPin, Pin, PinChange, PinQuery } from '#contracts/pin';
import { changePin, createPin, listPins, patchOfPin, removePin } from '#features/providers/pins/store';
import { Actor, Route } from '../http/route.ts';
import { Runtime } from '../runtime/runtime.ts';

@Controller('api/v1/providers/pins')
export class PinsController {
  constructor(private readonly runtime: Runtime) {}

  @Route('GET', '', 'viewer', { summary: 'List pins, newest first', returns: pageOf(Pin) })
  list(@Query({ schema: PinQuery }) query: PinQuery): Promise<Page<Pin>> {
    return listPins(this.runtime.db, query);
  }

  @Route('POST', '', 'operator', {
    summary: 'Record a pin, to be retested against newer releases',
    returns: Pin,
    status: 201,
  })
  create(@Body({ schema: NewPin }) pin: NewPin, @Actor() actor: string): Promise<Pin> {
    return createPin(this.runtime.db, pin, actor);
  }

  @Route('PATCH', ':id', 'operator', { summary: "Change a pin's owner, link or review date", returns: Pin })
  change(
    @Param('id') id: string,
    @Body({ schema: PinChange }) change: PinChange,
    @Actor() actor: string,
  ): Promise<Pin> {
    return changePin(this.runtime.db, id, change, actor);
  }

  @Route('GET', ':id/patch', 'viewer', { summary: 'Write the pin as a patch', returns: PinPatch })
  patch(@Param('id') id: string): Promise<PinPatch> {
    return patchOfPin(this.runtime.db, id);
  }

  @Route('POST', ':id/remove', 'operator', { summary: 'Record that a pin is gone', returns: Pin })
  remove(
    @Param('id') id: string,
    @Body({ schema: Closing }) { note }: Closing,
    @Actor() actor: string,
  ): Promise<Pin> {
    return removePin(this.runtime.db, id, note, actor);
  }
}
