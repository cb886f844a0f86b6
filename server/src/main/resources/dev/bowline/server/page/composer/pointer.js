// The two drags on the canvas: of a node, and of a wire.

import { h, place, svg } from '../shell/dom.js';
import { reporting } from '../shell/widgets.js';
import { portPoint, wirePath } from './geometry.js';
import { refusal, samePort, wiresOf } from './wiring.js';

const SLACK_PIXELS = 3;

/** Follows the pointer until it is released. `end` gets null if it never really moved, or the drag was broken off. */
function follow(press, move, end) {
  const over = new AbortController();
  let moved = false;
  const finish = (event) => {
    over.abort();
    end(moved && event.type === 'pointerup' ? event : null);
  };
  addEventListener(
    'pointermove',
    (event) => {
      moved ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > SLACK_PIXELS;
      if (moved) {
        move(event);
      }
    },
    { signal: over.signal },
  );
  addEventListener('pointerup', finish, { signal: over.signal });
  addEventListener('pointercancel', finish, { signal: over.signal });
}

export function dragNode(press, sheet, viewport, id) {
  const grip = viewport.point(press);
  const start = sheet.node(id).position;
  follow(
    press,
    (event) => {
      const at = viewport.point(event);
      sheet.move(id, { x: start.x + at.x - grip.x, y: start.y + at.y - grip.y });
    },
    () => sheet.endGesture(),
  );
}

const portOf = ({ dataset }) => ({ node: dataset.node, port: dataset.port });

/** A drag from a socket makes a wire. From an input that has one, it picks that wire up. */
export function dragWire(press, sheet, viewport, socket) {
  const lifted = socket.dataset.side === 'inputs' && wiresOf(sheet).find(({ to }) => samePort(to, portOf(socket)));
  const anchor = lifted ? lifted.from : portOf(socket);
  const side = lifted ? 'outputs' : socket.dataset.side;
  const ends = (other) => (side === 'outputs' ? [anchor, other] : [other, anchor]);
  // A node may be redrawn during the drag, so sockets are looked up afresh.
  const targets = () => [...viewport.nodes.querySelectorAll(`.socket:not([data-side=${side}])`)];
  const reasons = new Map();
  const reasonAt = (target) => {
    if (!reasons.has(target)) {
      reasons.set(target, refusal(sheet, ...ends(portOf(target))));
    }
    return reasons.get(target);
  };
  const line = svg('path');
  const wire = svg('g', { class: 'wire', 'data-kind': socket.dataset.kind }, line);
  const layer = svg('svg', { class: 'wires above' }, wire);
  const tip = h('div.refusal', { hidden: true });

  /** The socket under the pointer; or over the body of another node, its first free one that fits. */
  function targetAt({ clientX, clientY }) {
    const under = document.elementFromPoint(clientX, clientY);
    const sockets = targets().filter((target) => under?.closest('.node')?.contains(target));
    const fitting = sockets.filter((target) => !reasonAt(target));
    return (
      sockets.find((target) => target.parentNode.contains(under)) ??
      (sockets[0]?.dataset.node === anchor.node
        ? undefined
        : (fitting.find((target) => target.dataset.open) ?? fitting[0] ?? sockets[0]))
    );
  }

  follow(
    press,
    (event) => {
      const target = targetAt(event);
      const reason = target && reasonAt(target);
      const at = target ? portPoint(sheet, portOf(target), target.dataset.side) : viewport.point(event);
      const fixed = portPoint(sheet, anchor, side);
      targets().forEach((one) => one.setAttribute('data-fits', !reasonAt(one)));
      line.setAttribute('d', side === 'outputs' ? wirePath(fixed, at) : wirePath(at, fixed));
      wire.classList.toggle('refused', Boolean(reason));
      Object.assign(place(tip, at), { hidden: !reason, textContent: reason });
      viewport.nodes.append(layer, tip);
    },
    reporting(async (release) => {
      const target = release && targetAt(release);
      [layer, tip].forEach((element) => element.remove());
      targets().forEach((one) => one.removeAttribute('data-fits'));
      if (target) {
        await sheet.connect(...ends(portOf(target)), lifted?.to);
      } else if (release && lifted) {
        sheet.disconnect(lifted.to);
      }
    }),
  );
}
