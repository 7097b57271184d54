import { Controller, Param, Query } from '@nestjs/common';
import { ChannelHealth, Delivery, DeliveryQuery } from '#contracts/delivery';
import { pageOf, type Page } from '#contracts/page';
import { channelHealth, dismissDelivery, listDeliveries, retryDelivery } from '#features/alerts/queries';
import { Actor, Route } from '../http/route.ts';
import { Runtime } from '../runtime/runtime.ts';

@Controller('api/v1/deliveries')
export class DeliveriesController {
  constructor(private readonly runtime: Runtime) {}

  @Route('GET', '', 'viewer', { summary: 'List messages, newest first', returns: pageOf(Delivery) })
  list(@Query({ schema: DeliveryQuery }) query: DeliveryQuery): Promise<Page<Delivery>> {
    return listDeliveries(this.runtime.db, query);
  }

  @Route('GET', 'channels', 'viewer', {
    summary: 'Show whether each channel works',
    returns: pageOf(ChannelHealth),
  })
  async channels(): Promise<Page<ChannelHealth>> {
    return {
      items: await channelHealth(this.runtime.db, this.runtime.config.notifications),
      nextCursor: null,
    };
  }

  @Route('POST', ':id/retry', 'operator', { summary: 'Try a message again now', returns: Delivery })
  retry(@Param('id') id: string, @Actor() actor: string): Promise<Delivery> {
    return retryDelivery(this.runtime.db, id, actor, new Date());
  }

  @Route('POST', ':id/dismiss', 'operator', { summary: 'Give up on a message', returns: Delivery })
  dismiss(@Param('id') id: string, @Actor() actor: string): Promise<Delivery> {
    return dismissDelivery(this.runtime.db, id, actor);
  }
}
