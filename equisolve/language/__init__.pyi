from .alphabets import judge as judge
from .archives import Example as Example, read_archive as read_archive, write_archive as write_archive
from .examples import (
    Archive as Archive,
    CubeExamples as CubeExamples,
    Examples as Examples,
    MazeExamples as MazeExamples,
    SudokuExamples as SudokuExamples,
)
from .heads import attention as attention, draw_attention as draw_attention
from .model import LanguageModel as LanguageModel, Reply as Reply
from .steps import draw_steps as draw_steps
