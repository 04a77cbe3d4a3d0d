export const QUEUES = `
  create index devices_by_owner on devices (owner);
  create index turns_open_by_requester on turns (device, requester, place) where "endedAt" is null;
  create index turns_open_by_agent on turns (agent, priority desc, place, "createdAt") where "endedAt" is null
`;
