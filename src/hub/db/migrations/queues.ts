export const QUEUES = `
  create index devices_by_owner on devices (owner);
  create index turns_open_by_requester on turns (device, requester, place) where "endedAt" is null;
  create index turns_open_by_placement on turns (device, agent, epoch, priority desc, place, "createdAt")
    where "endedAt" is null;
  create index turns_open_of_tasks on turns (device, epoch, priority desc, place, "createdAt")
    where "endedAt" is null and task is not null;
  create index turns_open_of_tasks_by_agent on turns (agent, epoch) where "endedAt" is null and task is not null;
  create index turns_open_by_agent on turns (agent, priority desc, place, "createdAt") where "endedAt" is null
`;
