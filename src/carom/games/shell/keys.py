"""Keys that mean the same in every game. A direction is (right, up)."""

import pygame

ENTER_KEYS = (pygame.K_RETURN, pygame.K_KP_ENTER)
GO_KEYS = (pygame.K_SPACE, *ENTER_KEYS)
ARROWS = {pygame.K_LEFT: (-1, 0), pygame.K_RIGHT: (1, 0), pygame.K_UP: (0, 1), pygame.K_DOWN: (0, -1)}
WASD = {pygame.K_a: (-1, 0), pygame.K_d: (1, 0), pygame.K_w: (0, 1), pygame.K_s: (0, -1)}
NOWHERE = (0, 0)
