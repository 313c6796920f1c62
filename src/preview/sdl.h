// SDL2, loaded when a window is wanted. It brings fifty other libraries along, whose loading would
// take longer than all the rest of `--check` or of a small picture. So `SDL_Init(…)` is written
// `sdl.Init(…)`.
#pragma once

#include <SDL.h>

// clang-format off
#define USED_SDL_FUNCTIONS(X) \
    X(ConvertPixels) X(CreateRGBSurfaceWithFormat) X(CreateRenderer) X(CreateTexture) \
    X(CreateTextureFromSurface) X(CreateWindow) X(DestroyRenderer) X(DestroyTexture) \
    X(FreeSurface) X(GetCurrentVideoDriver) X(GetDisplayDPI) \
    X(GetDisplayUsableBounds) X(GetError) X(GetModState) X(GetTicks64) X(GetWindowFlags) \
    X(GetWindowSize) X(GetWindowSizeInPixels) X(HideWindow) X(Init) X(LockTexture) X(PollEvent) \
    X(PushEvent) X(QueryTexture) X(Quit) X(RenderClear) X(RenderCopy) X(RenderFillRect) \
    X(RenderPresent) X(RenderSetClipRect) X(SetClipboardText) X(SetHint) \
    X(SetRenderDrawBlendMode) X(SetRenderDrawColor) X(SetTextureAlphaMod) X(SetTextureColorMod) \
    X(SetTextureScaleMode) X(SetWindowFullscreen) X(StopTextInput) X(UnlockTexture) \
    X(WaitEventTimeout)
// clang-format on

#define POINTER_TO_SDL(name) __typeof__(SDL_##name) *name;

extern struct SdlFunctions { USED_SDL_FUNCTIONS(POINTER_TO_SDL) } sdl;

// Fills in the table. Returns NULL, or why it could not.
const char *sdl_load(void);
