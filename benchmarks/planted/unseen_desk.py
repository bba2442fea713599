from planted_desk import Watching

RACES = {}


class Unseen(Watching):
    pass
