// Runs workload.lua, with a few functions that go through Lua's C API.
#include <stdio.h>

#include "lauxlib.h"
#include "lua.h"
#include "lualib.h"

static int resumed(lua_State *state, int status, lua_KContext context) {
    lua_pushfstring(state, "%d %I %f", status, (lua_Integer)context, lua_tonumber(state, -1));
    return 1;
}

static int yield_from_c(lua_State *state) {
    return lua_yieldk(state, lua_gettop(state), 77, resumed);
}

static int checked_sum(lua_State *state) {
    lua_Number sum = 0;
    for (int i = 1; i <= lua_gettop(state); i++) sum += luaL_checknumber(state, i);
    lua_pushnumber(state, sum);
    return 1;
}

int main(void) {
    lua_State *state = luaL_newstate();
    luaL_openlibs(state);
    lua_register(state, "yield_from_c", yield_from_c);
    lua_register(state, "checked_sum", checked_sum);
    int failed = luaL_dofile(state, WORKLOADS "/workload.lua");
    if (failed) fprintf(stderr, "%s\n", lua_tostring(state, -1));
    lua_close(state);
    return failed;
}
