! Each statement reads elements that it also stores.
subroutine smooth(n, m, u, v, w)
  implicit none
  integer, intent(in) :: n, m
  real(8), intent(inout) :: u(n, m), v(n, m), w(n, n)
  u(:, 2:m-1) = 0.5d0 * (u(:, 1:m-2) + u(:, 3:m))
  v(2:n, 2:m) = v(1:n-1, 1:m-1)
  w = w + transpose(w)
end subroutine smooth
