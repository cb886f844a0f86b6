// What a person can do about a request or a failure.

import { h } from '../shell/dom.js';
import { count, whole } from '../shell/format.js';
import { jsonView } from '../shell/json-view.js';
import { dialog, reporting, toast } from '../shell/widgets.js';
import { listOffset } from './row.js';
import { schemaForm } from './schema-form.js';

export const answer = reporting(async (watch, { key, uid, offset }) => {
  const { instruction, scope, schema } = (await watch.readTuple(offset)).payload.data;
  const result = schemaForm(schema, { name: 'result' });
  const list = listOffset(uid, offset);
  const rest = list !== null && (await watch.readTuple(list)).payload.data;
  const shared = rest && [
    h('p.muted', {}, `It is item ${whole(offset - list)} of ${whole(rest.count)}. They all have this scope too:`),
    jsonView(rest.scope),
  ];
  await dialog(`Answer ${uid}`, [h('p', {}, instruction), jsonView({ key, ...scope }), shared, result.element], {
    verb: 'Answer',
    action: () => watch.submit('answers', { key, uid, result: result.read() }),
  });
});

export const retry = reporting(async (watch, { key, uid }) => {
  await watch.submit('retries', { key, uid });
  toast(`${uid} was sent again.`);
});

export const dismiss = reporting(async (watch, { key, offset }) => {
  await watch.submit('dismissals', { key, offset });
  toast(`The failure at offset ${offset} was dismissed.`);
});

export function cancel(watch, { key }) {
  return dialog(
    'Cancel this key’s requests?',
    h(
      'p',
      {},
      'Every open request on ',
      h('code', {}, key ?? 'null'),
      ' fails as cancelled. To retry one afterwards, choose its failure in the log.',
    ),
    {
      verb: 'Cancel the requests',
      action: async () => toast(`Cancelled ${count((await watch.submit('cancellations', { key })).count, 'request')}.`),
    },
  );
}
