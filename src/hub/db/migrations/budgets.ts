export const BUDGETS = `
  alter table spending add column "unpricedTokens" bigint not null default 0
`;
