-- One script to a line. KEYS is {"k"} and ARGV is {"2", "b"}.

-- Calls and errors.
return redis.call('nosuch')
return redis.call('get')
return redis.call()
return redis.call('multi')
return redis.call('eval', 'return 1', 0)
return redis.call('set', 'a', true)
return redis.pcall('set', 'a', {})
return {pcall(redis.call, 'nosuch')}
return {xpcall(function() redis.call('nosuch') end, function(e) return type(e) end)}
return {pcall(error, {err = 'A b'})}
local function inner() redis.call('lpush', 'k') end inner()
error('x')
error('x', 0)
error(5)
error({err = 'A b'})
assert(false)
assert(nil, 'why')
if then
return 1 +
x = 1
return y
return _G[{}]
return rawset(_G, 'a', 1)
return setmetatable(_G, {})
string.x = 1
KEYS[1] = 5 ARGV = nil
return rawget(_G, 'y') == nil and rawget(_G, 'KEYS')
local function f() return 1 + f() end return f()
local t = {} return t.a.b
return #5
return {} < {}
return 'a' + 1
return nil .. 'a'
local f f()
return redis.error_reply('')
return redis.error_reply('-A b')
return redis.error_reply()
return redis.status_reply()
return {err = 'a\nb'}
return {ok = 'a\r\nb'}
return redis.sha1hex()
return {redis.sha1hex(12), redis.sha1hex({})}
redis.setresp(4)
redis.setresp()
redis.log(9, 'a')
redis.log('a')
return redis.log(redis.LOG_DEBUG, 'a')
redis.set_repl(9)
redis.set_repl()
return {redis.replicate_commands(), redis.REPL_ALL, redis.LOG_WARNING, redis.acl_check_cmd('get', 'a')}
return redis.acl_check_cmd('nosuch')
return loadstring(string.dump(function() return 1 end))
return {loadstring('return 1 + ...')(2), select(2, loadstring('if'))}
local parts = {'return ', '7'} return load(function() return table.remove(parts, 1) end)()

-- Conversions.
return {{double = 1.5}, {map = {a = 1}}, {set = {a = 1}}, {big_number = '12'}, {verbatim_string = {format = 'txt', string = 'hi'}}}
redis.setresp(3) return {true, false, redis.call('get', 'no') == nil}
redis.setresp(3) redis.call('hset', 'h', 'a', 1) redis.call('zadd', 'z', 1.5, 'm') return {redis.call('hgetall', 'h').map.a, redis.call('zscore', 'z', 'm').double * 2}
return {1e30, -1e30, 0 / 0, 2 ^ 53, -0.9}
local t = {} for i, n in ipairs({1e30, 1 / 0, -0, 2 ^ 53, 1e-7, 2 ^ 62, 2 ^ 63, 1e15, 0.1 + 0.2, -1.5}) do t[i] = redis.call('echo', n) end return t
return setmetatable({}, {__index = function() return 1 end})
return {tostring(1e100), tostring(-1 / 0), tostring(2 ^ 53), 1e15 .. '', 10 % -3, tostring(cjson.null), tonumber('0x10'), tonumber(' 1e1 '), tonumber('z', 36)}

-- The standard libraries.
return {math.random(1000000), tostring(math.random()), math.random(5, 9)}
math.randomseed(42) return {math.random(1000), math.random(1000)}
return math.random(0)
return {math.floor(-2.5), math.ceil('2.1'), math.max(1, ARGV[1]), math.fmod(7, 3), tostring(math.huge), tostring(math.pi), math.pow(2, 10)}
return string.format('%d %5.2f %s %q %x %e %g %-4s| %05d %c', 3.9, 2.345, 1, 'a\n"', 255, 1500, 1e20, 'ab', 42, 65)
return {('abcdef'):sub(2, -2), ('abc'):sub(0), ('abc'):sub(5), ('abc'):sub(-9, 1), ('abc'):len(), string.len(123), ('abc'):byte(1, -1)}
return {('ab'):rep(ARGV[1]), ('ab'):rep(-1), (''):rep(1e9), ('aB'):upper(), ('ab'):reverse(), string.char(65, 0)}
return {('user:42:cart'):match('^(%w+):(%d+):(.*)$')}
return {('a.b'):find('.', 1, true), ('a(b(c))d'):match('%b()'), ('THE (quick) fox'):find('%f[%a]%a+', 5), ('abab'):match('(ab)%1')}
return {('hello world'):gsub('o', '0'), ('abc'):gsub('%w', '%0%0'), ('a b'):gsub('%a', {a = 1}), ('abc'):gsub('.', function(c) if c ~= 'b' then return c:upper() end end)}
local t = {} for k, v in ('a=1, b=2'):gmatch('(%w+)=(%w+)') do t[#t + 1] = k .. v end return t
return ('a'):match('[a')
local t = {3, 1, 2} table.sort(t, function(a, b) return a > b end) table.insert(t, ARGV[1], 9) table.insert(t, 0) return {table.remove(t, '1'), table.concat(t, '-', ARGV[1]), table.maxn(t), table.getn(t)}
return table.concat({1, {}})
return {unpack({1, 2, 3}, ARGV[1])}
local t = {} for i = 1, 7999 do t[i] = i end return select('#', unpack(t))
local t = {} for i = 1, 8000 do t[i] = i end return select('#', unpack(t))
local next_one = coroutine.wrap(function() for i = 1, 3 do coroutine.yield(redis.call('incr', 'turns')) end end) return {next_one(), next_one()}
local co = coroutine.create(function() error('inside') end) return {select(2, coroutine.resume(co)), coroutine.status(co)}
local t = {} for k, v in pairs({5, 6, a = 7}) do t[#t + 1] = k .. v end return {t, next({}), next({4})}
return pairs(nil)
local n = 0 for name in pairs(bit) do n = n + 1 end return n

-- cjson.
return cjson.encode({[1] = 1, [3] = 2}) .. cjson.encode({[1.5] = 1}) .. cjson.encode('\0\127\255\n\1/') .. cjson.encode({[0] = {a = {}}})
return cjson.encode({[1] = 1, [30] = 2})
return cjson.encode({[true] = 1})
return cjson.encode(type)
return cjson.encode(0 / 0)
return cjson.encode()
local t = {} t[1] = t return cjson.encode(t)
return cjson.decode(('['):rep(2000))
return cjson.decode('')
return cjson.decode('[1,]')
return cjson.decode('[1 2]')
return cjson.decode('[1 "a"]')
return cjson.decode('{"a" 2')
return cjson.decode('{"a":2 x')
return cjson.decode('{"a":2,}')
return cjson.decode('1 2')
return cjson.decode('"a')
return cjson.decode('"\\x"')
return cjson.decode('"\\ud800"')
return cjson.decode('-x')
return cjson.decode(' ["\\u00e9\\ud83d\\ude00\\n\\/", [], [true, false, null], {"a": 1}] ')
local t = cjson.decode('[0x10,+1,inf,01,1e2,-0.5,1e999]') for i, v in ipairs(t) do t[i] = tostring(v) end return t
return cjson.decode({})
return cjson.decode(5)

-- cmsgpack, struct and bit.
return cmsgpack.pack(1.5, 0.1, 300, -200, -5, 'a', ('b'):rep(40), {1}, {a = 1}, {}, nil, true, 2 ^ 40, type, 1 / 0, 2 ^ 63, {[2] = 1})
return {cmsgpack.unpack(cmsgpack.pack({1, -70000, {'x'}}, 2 ^ 40, -2 ^ 40, 200, 2.5, ('c'):rep(300)))}
return cmsgpack.unpack(cmsgpack.pack({a = {b = 7}})).a.b
return cmsgpack.pack()
return cmsgpack.unpack('\146\1')
return cmsgpack.unpack('\193')
return {cmsgpack.unpack_one('\1\2')}
return {cmsgpack.unpack_limit('\1\2\3', 2, 1)}
return {cmsgpack.unpack_one('\1\2', 5)}
local t = {} t[1] = t return #cmsgpack.pack(t)
return struct.pack('>!4bi2lfdsc2c0x', 1, 2, 3, 1.5, 1.5, 'a', 'bcd', 'ef')
return {struct.unpack('Bc0s', '\2abc\0')}
return {struct.unpack('<hHi3>Ld', struct.pack('<hHi3>Ld', -2, 65535, -3, 2 ^ 40, 9.5))}
return {struct.size('!bdh'), struct.size('bdh'), struct.unpack('b', 'abc', 3)}
return struct.unpack('i', 'a')
return struct.pack('z', 1)
return struct.pack('c3', 'a')
return struct.pack('i99', 1)
return struct.size('s')
return struct.size('c0')
return struct.pack('!3')
return struct.unpack('s', 'a')
return struct.unpack('c0', 'a')
return struct.unpack('b', 'a', 0)
return {bit.tobit(2.5), bit.tobit(2 ^ 32 + 3.5), bit.tohex(255, -4), bit.tohex(-1), bit.rol(1, 33), bit.bswap(1), bit.arshift(-8, 1), bit.rshift(-8, 1), bit.bnot('3'), bit.bxor(1, 3, 7), bit.lshift(1, 31)}
return bit.band('x')
