// Something to search before the user pastes their own. The sample model knows these words.

export const EXAMPLE_QUERY = 'food from the sea';

export const EXAMPLE_LINES = `The doctor will see you at the hospital
Cook the chicken with rice and cheese
Our flight leaves the airport at seven
The band played guitar and piano all night
Heavy rain and wind are expected tomorrow
The bank raised the interest on the loan
She scored the winning goal in the final
My dog runs after every cat he sees
Update the software on your computer
The students are studying for an exam
A judge sent the man to prison
They planted trees and flowers in the garden
We had coffee and cake after lunch
The train to the city was late again
He bought a new shirt and a pair of shoes
The river runs from the mountains to the sea
Voters will choose a new president in May
We watched a funny movie on television
This restaurant serves fresh fish
She wrote a long letter to her mother`;

const PARTS = [
  'The doctor|A teacher|My brother|Our captain|The judge|A student|Her mother|The driver|An artist|The king',
  'bought|found|lost|sold|carried|wanted|dropped|shared|chose|forgot',
  'some bread|a guitar|the tickets|a camera|the medicine|a horse|some flowers|a book|the money|a boat',
  'at the airport|in the garden|near the river|at school|in the kitchen|on the beach|at the hospital|in church|on the train|at the market',
  'last night|this morning|in winter|before dinner|during the storm|on Monday|after the game|years ago|on holiday|yesterday',
].map((choices) => choices.split('|'));

/** Every sentence that takes one choice from each part: 100,000 of them. */
export const madeUpLines = (): string =>
  PARTS.reduce((starts, ends) =>
    starts.flatMap((start) => ends.map((end) => `${start} ${end}`)),
  ).join('\n');
