import { useQuery } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import { useState } from 'react';
import { Composer } from '../composer/composer.tsx';
import { roomsQuery } from '../hub/queries.ts';
import { Loaded } from '../ui/loaded.tsx';

export function SendBox() {
  const navigate = useNavigate();
  const [chosen, setChosen] = useState<string>();
  return (
    <Loaded query={useQuery(roomsQuery)}>
      {(all) => {
        const rooms = all.filter(({ archived }) => !archived);
        const room = (rooms.find(({ id }) => id === chosen) ?? rooms[0])?.id;
        if (!room) return <p className="text-muted">There is no room to write in. Add one in the menu.</p>;
        return (
          <div className="space-y-2">
            <label className="flex items-center gap-2 text-[13px] whitespace-nowrap text-muted">
              Send to
              <select
                value={room}
                onChange={({ target }) => setChosen(target.value)}
                className="h-8 min-w-0 rounded-md border border-edge bg-page px-2 text-ink"
              >
                {rooms.map((each) => (
                  <option key={each.id} value={each.id}>
                    {each.kind === 'direct' ? each.name : `#${each.name}`}
                  </option>
                ))}
              </select>
            </label>
            <Composer
              key={room}
              place={{ kind: 'room', id: room }}
              onSent={({ conversation }) =>
                navigate({ to: '/rooms/$room/$conversation', params: { room, conversation } })
              }
            />
          </div>
        );
      }}
    </Loaded>
  );
}
